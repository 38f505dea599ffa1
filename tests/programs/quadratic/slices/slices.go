// Package slices stands in for the standard one, which needs Go 1.21.
package slices

func Contains[T comparable](items []T, wanted T) bool {
	for _, item := range items {
		if item == wanted {
			return true
		}
	}
	return false
}
