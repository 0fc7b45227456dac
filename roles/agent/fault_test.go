package agent

import (
	"testing"
	"time"
	_ "time/tzdata" // for machines without zones
)

func TestResetTime(t *testing.T) {
	now := time.Date(2027, 12, 31, 22, 30, 20, 0, time.UTC)
	for message, want := range map[string]string{
		"or try again at Jan 2nd, 2028 12:04 AM.":        "2028-01-02 00:04:00",
		"Try again at 11:15 PM.":                         "2027-12-31 23:15:00",
		"Try again at 10:30 PM.":                         "2027-12-31 22:30:00",
		"You've hit your limit · resets 3am":             "2028-01-01 03:00:00",
		"limit reached · resets 3:30pm (Asia/Tokyo)":     "2028-01-01 06:30:00",
		"weekly limit · resets Jan 3, 9am (UTC)":         "2028-01-03 09:00:00",
		"Your quota will reset after 1h2m3s.":            "2027-12-31 23:32:23",
		"Please retry in 20.5s.":                         "2027-12-31 22:30:40",
		"You have exhausted your daily quota.":           "0001-01-01 00:00:00",
		"try again at Foo 99th, 2028 77:04 AM, or never": "0001-01-01 00:00:00",
	} {
		if got := (fault{message: message}).reset(now).UTC().Format(time.DateTime); got != want {
			t.Errorf("%q: got %s, want %s", message, got, want)
		}
	}
}
