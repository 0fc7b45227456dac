package plan

import (
	"slices"
	"strconv"
	"strings"

	"centaur/workspace/glob"
)

// limits are the fields that bind an item: its own, then those of each parent.
type limits [][]Field

func limitsOf(item *Item) limits {
	var all limits
	for ; item != nil; item = item.Parent {
		all = append(all, item.Fields)
	}
	return all
}

// nearest returns the values of a key at the nearest level that has it.
func (ls limits) nearest(key string) []string {
	for _, fields := range ls {
		if found := valuesOf(fields, key); len(found) > 0 {
			return found
		}
	}
	return nil
}

func (ls limits) word(key string) string { return strings.ToLower(strings.Join(ls.nearest(key), ",")) }

// whole reports whether the limits make a contract, so that none is missing.
func (ls limits) whole() bool { return ls.nearest("files") != nil || ls.word("unit") == "text_exact" }

// tightenedBy reports whether giving the item these values for a key surely loosens no rule.
func (ls limits) tightenedBy(key string, to []string) bool {
	from, word := ls.nearest(key), strings.ToLower(strings.Join(to, ","))
	if len(to) == 0 { // What a parent says may then hold instead, and a wider scope is the usual result.
		return key == "rewrites_tests" && ls[1:].nearest(key) == nil
	}
	if slices.Equal(to, from) {
		return true
	}
	switch key {
	case "check", "forbidden_delta":
		return subset(valuesOf(ls[0], key), to)
	case "files":
		if ls.nearest("precedence") != nil { // A path that is named literally may escape a forbidden glob.
			return subset(to, from)
		}
		return from == nil || covered(to, from)
	case "rewrites_tests":
		return covered(to, from)
	case "max_changed_lines":
		limit, _ := strconv.Atoi(word)
		before, _ := strconv.Atoi(ls.word(key))
		return limit > 0 && (from == nil || limit <= before)
	case "unit":
		return word == "set_exact" && (from == nil || ls.word(key) == word || ls.word(key) == "set_or_none") || word == "set_plus" && ls.word(key) != "text_exact"
	case "baseline", "version", "dangerous":
		return from == nil
	}
	return false
}

func subset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(s string) bool { return !slices.Contains(all, s) })
}

func covered(inner, outer []string) bool {
	return !slices.ContainsFunc(inner, func(in string) bool {
		return !slices.ContainsFunc(outer, func(out string) bool { return glob.Covers(out, in) })
	})
}

// keepsOrder reports whether an `after` with these names still waits for all that the item does.
func keepsOrder(item *Item, names []string) bool {
	names = afterNames(names)
	waitsFor := func(before *Item) bool {
		for ; before != nil; before = before.Parent {
			if slices.Contains(names, before.ID) {
				return true
			}
		}
		return false
	}
	return !slices.ContainsFunc(item.Leaves()[0].After, func(before *Item) bool { return unfinished(before) && !waitsFor(before) })
}
