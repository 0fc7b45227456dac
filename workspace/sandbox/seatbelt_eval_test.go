package sandbox

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// This file is a model of how macOS reads a profile, as far as its behaviour is known. See seatbelt.md.

// A form is a word, a string without its quotes, or a list.
type form struct {
	word string
	list []form
}

var token = regexp.MustCompile(`;.*|"[^"\\]*"|[()]|[^\s()]+`)

func parseProfile(t *testing.T, text string) []form {
	t.Helper()
	open := []form{{}}
	for _, word := range token.FindAllString(text, -1) {
		next := form{word: strings.Trim(word, `"`)}
		switch {
		case word[0] == ';':
			continue
		case word == "(":
			open = append(open, form{})
			continue
		case word == ")" && len(open) == 1:
			t.Fatal("the profile closes a list that is not open")
		case word == ")":
			next, open = open[len(open)-1], open[:len(open)-1]
		}
		open[len(open)-1].list = append(open[len(open)-1].list, next)
	}
	if len(open) != 1 {
		t.Fatal("the profile leaves a list open")
	}
	return open[0].list
}

// A seatbelt decides about operations as sandbox-exec would with some arguments.
type seatbelt struct {
	t      *testing.T
	rules  []form
	params map[string]string
}

func loadSeatbelt(t *testing.T, args []string) seatbelt {
	t.Helper()
	if args[0] != "-p" || args[len(args)-1] != "--" {
		t.Fatalf("bad arguments: %q", args)
	}
	s := seatbelt{t, parseProfile(t, args[1])[1:], map[string]string{}} // after (version 1)
	for _, arg := range args[2 : len(args)-1] {
		name, value, _ := strings.Cut(strings.TrimPrefix(arg, "-D"), "=")
		s.params[name] = value
	}
	return s
}

// An operation has a target (a path, an address or a name), and may have traits such as DIRECTORY.
type operation struct {
	name, target string
	traits       []string
}

// decide returns "allow", "deny" or, for a program that leaves the sandbox, "no-sandbox". The last rule that names
// the operation and matches decides. Failing that, those for ever wider groups do, and in the end the default.
func (s seatbelt) decide(op operation) string {
	names := []string{op.name}
	for words := strings.Split(op.name, "-"); len(words) > 0; words = words[:len(words)-1] {
		names = append(names, strings.Join(words, "-")+"*")
	}
	for _, name := range append(names, "default") {
		for _, r := range slices.Backward(s.rules) {
			verdict, named, filtered, matched := r.list[0].word, false, false, false
			for _, part := range r.list[1:] {
				switch {
				case part.list == nil:
					named = named || part.word == name
				case part.list[0].word == "with":
					verdict = part.list[1].word
				default:
					filtered, matched = true, matched || s.matches(part, op)
				}
			}
			if named && (matched || !filtered) {
				return verdict
			}
		}
	}
	return "no rule"
}

func (s seatbelt) matches(filter form, op operation) bool {
	kind, args := filter.list[0].word, filter.list[1:]
	switch kind {
	case "require-all":
		return !slices.ContainsFunc(args, func(f form) bool { return !s.matches(f, op) })
	case "literal", "global-name", "sysctl-name", "iokit-registry-entry-class", "target", "fcntl-command":
		return slices.ContainsFunc(args, func(f form) bool { return s.value(f) == op.target })
	case "subpath":
		return strings.HasPrefix(op.target+"/", strings.TrimSuffix(s.value(args[0]), "/")+"/")
	case "prefix":
		return strings.HasPrefix(op.target, s.value(args[0]))
	case "xpc-service-name-prefix":
		return slices.Contains(op.traits, "XPC") && strings.HasPrefix(op.target, args[0].word)
	case "vnode-type", "extension":
		return slices.Contains(op.traits, args[0].word)
	case "remote":
		if args[0].word == "unix-socket" {
			return strings.HasPrefix(op.target, "/") && (len(args) == 1 || s.matches(args[1], op))
		}
		return args[1].word == op.target || args[1].word == "localhost:*" && strings.HasPrefix(op.target, "localhost:")
	}
	s.t.Fatalf("unknown filter %s", kind)
	return false
}

func (s seatbelt) value(f form) string {
	if f.list == nil {
		return f.word
	}
	value, ok := s.params[f.list[1].word]
	if f.list[0].word != "param" || !ok {
		s.t.Fatalf("no value for %v", f)
	}
	return value
}
