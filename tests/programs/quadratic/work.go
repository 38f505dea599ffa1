// One function for each fix. ../performance.rs says how it is run.
package main

import (
	"fmt"
	"os"
	"strconv"
	"syscall"

	"work/slices"
)

type Row struct {
	ID       int
	Position int
}

func SetBeside(orders []Row, users []Row) any {
	var kept []int
	for _, order := range orders {
		if !slices.Contains(kept, order.ID) {
			kept = append(kept, order.ID)
		}
	}
	return kept
}

func MapForJoin(orders []Row, users []Row) any {
	var pairs [][2]int
	for _, order := range orders {
		for _, user := range users {
			if user.ID == order.ID {
				pairs = append(pairs, [2]int{order.Position, user.Position})
				if user.Position%2 == 1 {
					break
				}
			}
		}
	}
	return pairs
}

func StringBuilder(orders []Row, users []Row) any {
	text := "ids:"
	for _, order := range orders {
		if order.ID%5 == 4 {
			continue
		}
		text += strconv.Itoa(order.ID) + ","
	}
	return text
}

func rows(count int, step int) (made []Row) {
	for position := 0; position < count; position++ {
		made = append(made, Row{position * step % count / 2, position})
	}
	return made
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

func run(name string, work func([]Row, []Row) any) {
	size, _ := strconv.Atoi(os.Args[1])
	orders, users := rows(size, 7), rows(size/2, 3)
	if len(os.Args) == 2 {
		fmt.Println(name, work(orders, users))
	} else if os.Args[2] == name {
		start := cpuSeconds()
		work(orders, users)
		fmt.Println(cpuSeconds() - start)
	}
}

func main() {
	run("SetBeside", SetBeside)
	run("MapForJoin", MapForJoin)
	run("StringBuilder", StringBuilder)
}
