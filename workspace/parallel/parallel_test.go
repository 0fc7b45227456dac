package parallel

import (
	"slices"
	"testing"
)

func TestMapKeepsTheOrder(t *testing.T) {
	for _, n := range []int{0, 1, batch, 2*batch + 1} {
		var items, want []int
		for i := range n {
			items, want = append(items, i), append(want, -i)
		}
		if got := slices.Collect(Map(slices.Values(items), func(i int) int { return -i })); !slices.Equal(got, want) {
			t.Errorf("%d items: got %v", n, got)
		}
	}
}

func TestMapStopsWithItsLoop(t *testing.T) {
	taken := 0
	endless := func(yield func(int) bool) {
		for taken++; yield(taken); {
			taken++
		}
	}
	for range Map(endless, func(i int) int { return i }) {
		break
	}
	if taken != batch {
		t.Errorf("it took %d items, want %d", taken, batch)
	}
}
