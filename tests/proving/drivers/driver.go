// Asks the handlers of net/http.
package main

import (
	"archive/zip"
	"bufio"
	"bytes"
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
)

func show(w http.ResponseWriter, rows *sql.Rows) {
	for rows.Next() {
		var name string
		rows.Scan(&name)
		fmt.Fprint(w, name, ";")
	}
}

// archive has one entry, which the input names.
func archive(r *http.Request) []byte {
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	writer.Create(r.FormValue("q"))
	writer.Close()
	return packed.Bytes()
}

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		answer, target := httptest.NewRecorder(), "http://testserver/"+strings.Replace(lines.Text(), " ", "?", 1)
		http.DefaultServeMux.ServeHTTP(answer, httptest.NewRequest("GET", target, nil))
		text := answer.Header().Get("Location")
		if text == "" {
			text = answer.Body.String()
		}
		// A browser runs nothing in what is declared or guessed to be text.
		if answer.Header().Get("Content-Type") == "text/plain; charset=utf-8" && strings.Contains(text, "<") {
			text = "text/plain " + text
		}
		fmt.Printf("%x\n", fmt.Sprint(answer.Code, " ", text))
	}
}
