autocmd BufRead,BufNewFile *.vlot setlocal filetype=vlot commentstring=#\ %s
