package checks

// Bisect returns the first number from low up to high at which something fails, given that it then fails at every later one.
// It takes high to fail, and does not try it.
func Bisect(low, high int, fails func(int) (bool, error)) (int, error) {
	for low < high {
		middle := (low + high) / 2
		failed, err := fails(middle)
		switch {
		case err != nil:
			return 0, err
		case failed:
			high = middle
		default:
			low = middle + 1
		}
	}
	return low, nil
}
