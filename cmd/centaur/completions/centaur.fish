complete -c centaur -a '(centaur completion --after -- (commandline -opc)[2..] (commandline -ct | string collect -a) 2>/dev/null)'
