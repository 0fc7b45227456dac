package main

import (
	"slices"

	"github.com/urfave/cli/v2"
)

func commands() []*cli.Command {
	return slices.Concat(
		group("Starting",
			demoCommand(),
			initCommand(),
			installCommand(),
			doctorCommand(),
			versionCommand(),
			migrateCommand(),
			workspaceCommand(),
			completionCommand(),
		),
		group("Working",
			runCommand(),
			planCommand(),
			doCommand(),
			delegateCommand(),
			importCommand(),
		),
		group("Deciding",
			approveCommand(),
			rejectCommand(),
			retryCommand(),
			takeCommand(),
			undoCommand(),
			replyCommand(),
			tellCommand(),
		),
		group("Looking",
			statusCommand(),
			showCommand(),
			promptCommand(),
			viewCommand(),
			reportCommand(),
			auditCommand(),
			serveCommand(),
		),
		group("Contracts",
			taskCommand(),
			verifyCommand(),
		),
		group("Knowledge",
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

func group(category string, commands ...*cli.Command) []*cli.Command {
	for _, command := range commands {
		command.Category = category
	}
	return commands
}
