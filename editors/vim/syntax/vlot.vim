" Highlighting for vlot.
if exists("b:current_syntax")
  finish
endif

syntax keyword vlotKeyword and break catch continue else fn for if import in let match not or
syntax keyword vlotKeyword return throw try where while with as
syntax keyword vlotConstant true false nil
" These are keywords only where they begin a declaration or a literal.
syntax match vlotDeclaration "\v(^|[;{])@1<=\s*\zs(default|extend|features|foreign|grammar|head|lexicon|rule|sort|start|sync|use)>(\s*([-+*/]?\=|[.(:]))@!"
syntax match vlotDeclaration "\v(^|[;{])@1<=\s*\zs(lexical\s+rule>|(set|spell|type)\ze\s+(\k|[$\"']))"
syntax match vlotDeclaration "\v(^|[;{])@1<=\s*\zsprivate\ze\s+(fn|let)>"
syntax match vlotDeclaration "\v<(term|sem)\ze\s*\{"
syntax match vlotNumber "\v<\d+(\.\d+)?([eE][-+]?\d+)?>"
syntax match vlotVariable "?\k\+'*"
syntax match vlotSplice "\$\k*"
syntax match vlotOperator "->\|→\|<=>\|=>\|++\|@\|\~"
syntax match vlotComment "#.*" contains=@Spell
" After a name, a quote is a prime.
syntax match vlotString "\(\k\|'\)\@1<!'[^']*'"
syntax region vlotString start=+"+ end=+"+ end=+$+ contains=vlotEscape,vlotSplice,vlotInterpolation
syntax region vlotString start=+"""+ end=+"""+
syntax match vlotEscape +\\\(u{\x\+}\|.\)+ contained
syntax region vlotInterpolation matchgroup=vlotSplice start="\$[({]" end="[)}]" oneline contained contains=@vlotCode
syntax region vlotBrackets start="[({]" end="[)}]" oneline contained contains=@vlotCode
syntax cluster vlotCode contains=vlotKeyword,vlotConstant,vlotNumber,vlotVariable,vlotString,vlotBrackets

highlight default link vlotKeyword Keyword
highlight default link vlotConstant Constant
highlight default link vlotDeclaration Structure
highlight default link vlotNumber Number
highlight default link vlotVariable Identifier
highlight default link vlotSplice Special
highlight default link vlotEscape SpecialChar
highlight default link vlotOperator Operator
highlight default link vlotComment Comment
highlight default link vlotString String

let b:current_syntax = "vlot"
