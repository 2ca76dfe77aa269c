" The DXIL declarations of the preview. Neovim has no syntax for LLVM IR.
if exists('b:current_syntax')
  finish
endif

syntax keyword tdlensKeyword declare type
syntax keyword tdlensType void half float double ptr
syntax match tdlensType /\<i\d\+\>/
syntax match tdlensParameter /%[[:alnum:]_.]\+/
syntax match tdlensType /%dx\.[[:alnum:]_.]\+/
syntax match tdlensFunction /@[[:alnum:]_.]\+/
syntax match tdlensComment /;.*/

highlight default link tdlensKeyword Keyword
highlight default link tdlensType Type
highlight default link tdlensParameter Identifier
highlight default link tdlensFunction Function
highlight default link tdlensComment Comment

let b:current_syntax = 'tdlens_llvm'
