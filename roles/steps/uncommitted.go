package steps

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"centaur/roles/agent"
	"centaur/roles/trees"
	"centaur/workspace/git"
	"centaur/workspace/glob"
	"centaur/workspace/journal"
	"centaur/workspace/secret"
	"centaur/workspace/text"
)

// The most that a review of uncommitted changes takes: files, bytes of one, and names of those that it leaves out.
const (
	maxReviewedFiles = 2000
	maxReviewedSize  = 1 << 20
	maxOmitted       = 50
)

// secretFiles match the names of the files that are kept for credentials.
var secretFiles = strings.Fields(`.env .env.* *.env .envrc .netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials
	*.pem *.key *.p12 *.pfx *.jks *.keystore *.kdbx *.tfvars *.tfstate *.tfstate.* id_rsa id_dsa id_ecdsa id_ed25519
	credentials credentials.json secrets.json secrets.yaml secrets.yml secrets.toml service-account*.json token token.txt`)

// uncommitted returns the person's staged, unstaged and untracked changes as a diff against a commit. Their files and index are only read.
func (r *Runner) uncommitted(tip string) (review journal.Review, err error) {
	repo := r.Store.Repo
	if err := r.Store.LearnSecrets(); err != nil {
		return review, err
	}
	names, err := repo.Worktree().Uncommitted("./" + repo.Prefix)
	if err != nil {
		return review, err
	}
	var changes []git.Change
	var files []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		info, absent := os.Lstat(filepath.Join(repo.Root, name))
		switch {
		case trees.IsControl(repo, name):
		case absent != nil:
			changes = append(changes, git.Change{Path: name})
		case len(files) == maxReviewedFiles:
			review.Omitted = append(review.Omitted, name+": there are too many files")
		default:
			if why := r.unfitForReview(name, info); why != "" {
				review.Omitted = append(review.Omitted, text.Line(name, 200)+": "+why)
			} else {
				files = append(files, name)
			}
		}
	}
	if more := len(review.Omitted) - maxOmitted; more > 0 {
		review.Omitted = append(review.Omitted[:maxOmitted], text.Count(more, "more file"))
	}
	stored, err := r.storeMasked(files)
	if err != nil {
		return review, err
	}
	tree, err := repo.Edit(tip, append(changes, stored...))
	if err == nil {
		review.Diff, err = r.codeSpan(tip, tree)
	}
	return review, err
}

// unfitForReview says why no agent is shown a changed file of the person's, or returns "".
func (r *Runner) unfitForReview(name string, info os.FileInfo) string {
	base := strings.ToLower(path.Base(name))
	isSample := slices.Contains([]string{".example", ".sample", ".template"}, path.Ext(base))
	switch {
	case !info.Mode().IsRegular():
		return "it is not a regular file"
	case info.Size() > maxReviewedSize:
		return "it is larger than 1 MB"
	case !isSample && glob.AnyName(secretFiles, base):
		return "it may hold secrets"
	case agent.LocalFilesOf("").Has(name) && !agent.Instructions.Has(name):
		return "it holds an agent's settings"
	}
	switch data, err := os.ReadFile(filepath.Join(r.Store.Repo.Root, name)); {
	case err != nil:
		return "it cannot be read"
	case bytes.Contains(data, []byte("PRIVATE KEY-----\n")), bytes.Contains(data, []byte("PRIVATE KEY-----\r")):
		return "it holds a private key"
	}
	return ""
}

// storeMasked stores some of the person's files as git would commit them, with the known secrets masked.
func (r *Runner) storeMasked(names []string) ([]git.Change, error) {
	repo := r.Store.Repo
	changes, err := repo.Worktree().Store(names)
	if err != nil {
		return nil, err
	}
	for i, c := range changes {
		data, err := repo.Read(c.New.ID)
		if err != nil {
			return nil, err
		}
		if masked := secret.Mask(string(data)); masked != string(data) {
			if changes[i].New, err = repo.WriteFile([]byte(masked)); err != nil {
				return nil, err
			}
		}
		if info, err := os.Stat(filepath.Join(repo.Root, c.Path)); err == nil && info.Mode()&0o100 != 0 {
			changes[i].New.Mode = git.Executable
		}
	}
	return changes, nil
}
