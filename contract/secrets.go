package contract

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"centaur/workspace/git"
	"centaur/workspace/secret"
)

// addedSecrets returns a violation for each file to which the diff adds a secret that Centaur knows.
// A value that the base holds already, such as a test's dummy key, is public and does not count.
func (j *judging) addedSecrets() (found []Violation, err error) {
	known := secret.Known()
	if len(known) == 0 {
		return nil, nil
	}
	public := map[string]bool{}
	for _, c := range j.report.Changes {
		occurrences, err := j.secretsIn(c, known)
		if err != nil {
			return nil, err
		}
		for _, o := range occurrences {
			if _, asked := public[o.Value]; !asked {
				if public[o.Value], err = j.baseHolds(o.Value); err != nil {
					return nil, err
				}
			}
			if !public[o.Value] {
				message := fmt.Sprintf("holds a secret at line %d; read it from the environment or an ignored file, or use a dummy value", o.Line)
				found = append(found, Violation{"secret", known.Mask(j.local(c.Path)), message})
				break
			}
		}
	}
	return found, nil
}

// secretsIn looks at a changed file's content, or a link's target, and then at its name.
func (j *judging) secretsIn(c git.Change, known secret.Set) ([]secret.Occurrence, error) {
	if !c.New.Exists() || c.New.Mode == git.Gitlink {
		return nil, nil
	}
	finder := known.Finder()
	if j.Repo.IsLarge(c.New) {
		if err := j.Repo.Stream(c.New, finder); err != nil {
			return nil, err
		}
	} else {
		data, err := j.Repo.Read(c.New.ID)
		if err != nil {
			return nil, err
		}
		_, _ = finder.Write(data) // it never fails
	}
	_, _ = finder.Write([]byte("\x00" + c.Path))
	return finder.Found, nil
}

// baseHolds reports whether any file of the base has a value. That goes to git's input, where other processes cannot see it.
func (j *judging) baseHolds(value string) (bool, error) {
	longest := ""
	for line := range strings.SplitSeq(value, "\n") { // git matches line by line
		if len(line) > len(longest) {
			longest = line
		}
	}
	_, err := j.Repo.Feed(longest+"\n", "grep", "--quiet", "--fixed-strings", "-f", "-", j.Base, "--")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return false, nil
	}
	return err == nil, err
}
