package main

import (
	"slices"

	"github.com/urfave/cli/v2"
)

func commands() []*cli.Command {
	return slices.Concat(
		group("1. Starting",
			demoCommand(),
			initCommand(),
			installCommand(),
			doctorCommand(),
			versionCommand(),
			migrateCommand(),
			workspaceCommand(),
			completionCommand(),
		),
		group("2. Working",
			runCommand(),
			planCommand(),
			doCommand(),
			delegateCommand(),
			importCommand(),
			prCommand(),
		),
		group("3. Deciding",
			reviewCommand(),
			approveCommand(),
			rejectCommand(),
			retryCommand(),
			takeCommand(),
			undoCommand(),
			replyCommand(),
			tellCommand(),
		),
		group("4. Looking",
			statusCommand(),
			showCommand(),
			promptCommand(),
			chainsCommand(),
			viewCommand(),
			reportCommand(),
			auditCommand(),
			serveCommand(),
		),
		group("5. Contracts",
			taskCommand(),
			verifyCommand(),
		),
		group("6. Knowledge",
			indexCommand(),
			searchCommand(),
			kgCommand(),
			specCommand(),
			wikiCommand(),
			domainCommand(),
			issueCommand(),
			skillsCommand(),
			mcpCommand(),
			hookCommand(),
		),
	)
}

// group puts commands under a heading of the help. The headings are numbered because the help sorts them.
func group(category string, commands ...*cli.Command) []*cli.Command {
	for _, command := range commands {
		command.Category = category
	}
	return commands
}
