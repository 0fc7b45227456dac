package intake

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/workspace/checksum"
	"centaur/workspace/forge"
	"centaur/workspace/nextstep"
	"centaur/workspace/plan"
	"centaur/workspace/text"
)

// An Importer takes in the issues of one forge.
type Importer struct {
	store   *state.Store
	forge   forge.Forge
	foreign bool // it is not the repository's, so nobody there is known to have write access here
}

// NewImporter connects to the forge that has an issue. With the zero address, that is the repository's own.
func NewImporter(ctx context.Context, store *state.Store, of forge.Address, options forge.Options) (*Importer, error) {
	if store.RepoErr != nil {
		return nil, store.RepoErr
	}
	remotes, err := forge.FindRemotes(ctx, store.Repo)
	if err != nil && (of.Host == "" || !errors.Is(err, forge.ErrNoRemote)) {
		return nil, err
	}
	im, at := &Importer{store: store}, remotes.Target.Address
	if im.foreign = of.Host != "" && of.Host != at.Host; im.foreign {
		at = of
	}
	if im.forge, err = forge.Connect(ctx, at, options); err != nil {
		return nil, err
	}
	return im, errors.Join(store.LearnSecrets(), store.Prepare())
}

// Labelled takes in every open issue with a label. If one fails, it also returns those before it.
func (im *Importer) Labelled(ctx context.Context, label string) (all []Imported, err error) {
	numbers, err := im.forge.Labelled(ctx, label)
	if err != nil {
		return nil, err
	}
	for _, number := range numbers {
		imported, err := im.Issue(ctx, forge.Reference{Number: number})
		if err != nil && !errors.Is(err, errConfidential) {
			return all, err
		}
		all = append(all, imported)
	}
	return all, nil
}

// Imported says what was done with an issue.
type Imported struct {
	Taken
	Closed bool `json:"closed,omitempty"`
}

// Confidential is the outcome of an issue that is left out for being so.
const Confidential Outcome = "confidential"

var errConfidential = errors.New("is confidential, and the plan may be pushed where others read it")

// Issue takes in one issue.
func (im *Importer) Issue(ctx context.Context, ref forge.Reference) (Imported, error) {
	issue, err := im.Fetch(ctx, ref)
	if err != nil {
		return Imported{Taken: Taken{Link: issue.URL, Outcome: Confidential}}, err
	}
	return im.Take(issue, "")
}

// Fetch reads an issue, and changes nothing.
func (im *Importer) Fetch(ctx context.Context, ref forge.Reference) (forge.Issue, error) {
	issue, err := im.forge.Issue(ctx, ref.Path, ref.Number)
	if issue.Confidential {
		return issue, nextstep.Errorf(`centaur do "the request in your own words"`, "%s %w", issue.URL, errConfidential)
	}
	for i := range issue.Comments {
		issue.Comments[i].Trusted = issue.Comments[i].Trusted && !im.foreign
	}
	return issue, err
}

// Take puts an issue into the plan of the branch that is checked out. With the chain "", the supervisor chooses one.
func (im *Importer) Take(issue forge.Issue, chain string) (Imported, error) {
	s, err := snapshot.Read(im.store)
	if err != nil {
		return Imported{}, err
	}
	name := fmt.Sprint(issue.Number)
	if at, _ := forge.ParseReference(issue.URL); im.foreign || !strings.EqualFold(at.Path, im.forge.Own().Path) {
		name += "-" + checksum.Of(issue.URL)[:4]
	}
	id := "I" + name
	if !s.IsFreeID(s.Plan, id) {
		id = s.FreeID(s.Plan, id+"-")
	}
	taken, err := Take(im.store, s, Source{Link: issue.URL, Question: "issue-" + name, Comments: issue.Comments, Draft: plan.Draft{
		ID: id, Title: text.Line(Visible(issue.Title), 100), Section: plan.RequestsSection,
		Fields: []plan.Field{{Key: "chain", Value: chain}, {Key: "after", Value: "none"}, {Key: "issue", Value: issue.URL}},
	}})
	return Imported{taken, issue.Closed}, err
}
