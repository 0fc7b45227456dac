package remote

import "testing"

func TestPublicURL(t *testing.T) {
	for location, want := range map[string]string{
		"/srv/a:b@c/depot.git":                 "/srv/a:b@c/depot.git",
		"me@example.com:depot.git":             "me@example.com:depot.git",
		"codecommit::us-east-1://me@depot":     "codecommit::us-east-1://me@depot",
		"ssh://me:secret@[::1]/depot":          "ssh://me@[::1]/depot",
		"https://secret@example.com/depot":     "https://example.com/depot",
		"https://example.com/depot?t=secret":   "https://example.com/depot",
		"https://me:se%cret@example.com/depot": "",
		"https://me:12/cret@example.com/depot": "",
	} {
		if got, err := publicURL(location); got != want || (err != nil) != (want == "") {
			t.Errorf("%s becomes %q (%v), want %q", location, got, err, want)
		}
	}
}
