package text

import "testing"

func TestTerminalKeepsTheLastTextOfALine(t *testing.T) {
	for printed, want := range map[string]string{
		"1%\r50%\r100%\ndone":        "100%\ndone",
		"one\r\ntwo\r\n":             "one\ntwo\n",
		"50%\r":                      "50%",
		"1%\x1b[2K\x1b[1G\x1b[32m2%": "2%",
	} {
		if got := Terminal(printed); got != want {
			t.Errorf("%q gives %q, want %q", printed, got, want)
		}
	}
}
