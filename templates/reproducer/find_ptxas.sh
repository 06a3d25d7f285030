ptxas=$(first "${PTXAS:-}" "$cuda/bin/ptxas") || ptxas=$(command -v ptxas) || cannot_tell "there is no ptxas; set PTXAS"
