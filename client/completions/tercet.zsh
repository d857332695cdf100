#compdef tercet
local -a found=(${(f)"$(tercet --complete "${(@)words[2,CURRENT]}")"})
if (( $#found )); then compadd -a found; else _files; fi
