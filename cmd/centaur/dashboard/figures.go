package dashboard

import (
	"fmt"
	"strings"
	"time"

	"centaur/workspace"
)

// brief writes a duration in its one or two largest units.
func brief(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm %02ds", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%dh %02dm", d/time.Hour, d%time.Hour/time.Minute)
}

func since(t time.Time) string { return brief(max(time.Second, time.Since(t))) }

// clock writes a time, with its day unless that is today.
func clock(t time.Time) string {
	if t = t.Local(); t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format(time.TimeOnly)
	}
	return t.Format("Jan 2 15:04")
}

func percent(part, whole int) int { return 100 * part / max(1, whole) }

// cost and tokens write a usage for a narrow place: with a dash for what agents did not report.
func cost(u workspace.Usage) string {
	if u.Cost > 0 && u.Cost < 0.01 {
		return reported(u.Priced, u.Calls, fmt.Sprintf("$%.4f", u.Cost))
	}
	return reported(u.Priced, u.Calls, fmt.Sprintf("$%.2f", u.Cost))
}

func tokens(u workspace.Usage) string {
	switch n := u.Tokens(); {
	case n >= 1e6:
		return reported(u.Counted, u.Calls, fmt.Sprintf("%.1fM", float64(n)/1e6))
	case n >= 1e4:
		return reported(u.Counted, u.Calls, fmt.Sprintf("%dk", n/1e3))
	}
	return reported(u.Counted, u.Calls, fmt.Sprint(u.Tokens()))
}

func reported(known, calls int, figure string) string {
	switch known {
	case 0:
		return "–"
	case calls:
		return figure
	}
	return "≥ " + figure
}

// names lists the first few of some ids or paths.
func names(all []string) string {
	const few = 8
	list := strings.Join(first(all, few), ", ")
	if len(all) > few {
		return fmt.Sprintf("%s and %d more", list, len(all)-few)
	}
	return list
}
