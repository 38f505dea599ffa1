// Asks the handlers of net/http.
package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
)

func main() {
	programs, answers := map[string][]string{}, map[string][]string{}
	if err := json.NewDecoder(os.Stdin).Decode(&programs); err != nil {
		panic(err)
	}
	for name, inputs := range programs {
		for _, text := range inputs {
			answer := httptest.NewRecorder()
			http.DefaultServeMux.ServeHTTP(answer, httptest.NewRequest("GET", "/"+name+"?q="+url.QueryEscape(text), nil))
			answers[name] = append(answers[name], fmt.Sprint(answer.Code, " ", answer.Body))
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(answers); err != nil {
		panic(err)
	}
}
