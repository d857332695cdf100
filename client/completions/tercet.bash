# shellcheck shell=bash
_tercet() { mapfile -t COMPREPLY < <(tercet --complete "${COMP_WORDS[@]:1:COMP_CWORD}"); }
complete -o default -F _tercet tercet
