package search

import (
	"slices"
	"testing"
)

func TestIndexFindsWordsByTheirStart(t *testing.T) {
	index := NewIndex([]Document{{Body: "authentication"}, {Body: "auth"}, {Body: "checkAuthority"}, {Body: "autumn and then"}})
	for query, want := range map[string][]int{"auth": {1, 0, 2}, "Authenticat": {0}, "authenticated": {0}, "au": nil, "the auth": {1, 0, 2}, "": nil} {
		var got []int
		for _, match := range index.Rank(query) {
			got = append(got, match.Index)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q finds %v, want %v", query, got, want)
		}
	}
}
