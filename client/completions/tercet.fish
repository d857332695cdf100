complete -c tercet -a '(tercet --complete (commandline -opc)[2..] (commandline -ct))'
