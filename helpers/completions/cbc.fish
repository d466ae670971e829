# In ~/.config/fish/config.fish: cbc completion fish | source
function __cbc_complete
    set --local typed (commandline --current-token --cut-at-cursor)
    set --local offers (cbc complete-words -- (commandline --tokenize --current-process --cut-at-cursor)[2..] "$typed" 2>/dev/null)
    if set --query offers[1]
        printf '%s\n' $offers
    else
        __fish_complete_path "$typed"
    end
end
complete --command cbc --no-files --arguments '(__cbc_complete)'
