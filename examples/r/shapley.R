# Answer exactshap's test vectors with an implementation in R.
#
#   exactshap vectors -o vectors.json
#   Rscript shapley.R vectors.json results.json
#   exactshap validate --results results.json

# The implementation under test. Coalition S, as a bit mask, is worth worths[S + 1].
shapley <- function(worths, D) {
  S <- seq_along(worths) - 1
  inside <- outer(S, 2^(seq_len(D) - 1), bitwAnd) > 0
  vapply(seq_len(D), function(d) {
    without <- !inside[, d]
    gains <- worths[S[without] + 2^(d - 1) + 1] - worths[without]
    sum(gains / (D * choose(D - 1, rowSums(inside)[without])))
  }, numeric(1))
}

numbers <- function(texts) as.numeric(unlist(texts))

# A model case's function, on the rows of a matrix. Features and outputs count from 0.
predict_rows <- function(case, X) {
  factor_at <- function(factor) {
    column <- X[, factor$feature + 1]
    holds <- function(test) !is.na(column) & test(column, numbers(factor$value))
    switch(factor$test,
      "value" = column, "missing" = is.na(column), "==" = holds(`==`),
      "<" = holds(`<`), "<=" = holds(`<=`), ">" = holds(`>`), ">=" = holds(`>=`)
    )
  }
  term_at <- function(term) Reduce(`*`, lapply(term$factors, factor_at), numbers(term$coefficient))
  Reduce(`+`, lapply(case$outputs[[case$output + 1]], term_at), numeric(nrow(X)))
}

# A coalition's worth is the mean prediction, with its features from x and the rest from a row.
model_worths <- function(case) {
  D <- case$players
  kept <- outer(seq_len(2^D) - 1, 2^(seq_len(D) - 1), bitwAnd) > 0
  copies <- function(row) matrix(numbers(row), 2^D, D, byrow = TRUE)
  at_row <- function(row) predict_rows(case, ifelse(kept, copies(case$x), copies(row)))
  rowMeans(vapply(case$background, at_row, numeric(2^D)))
}

# Text with 17 digits holds a double exactly. jsonlite would round numbers to 4 decimals.
answer <- function(case) {
  tryCatch({
    worths <- if (case$kind == "game") numbers(case$worths) else model_worths(case)
    values <- sprintf("%.17g", shapley(worths, case$players))
    list(id = case$id, values = I(values), base_value = sprintf("%.17g", worths[1]))
  }, error = function(e) list(id = case$id, error = conditionMessage(e)))
}

paths <- commandArgs(trailingOnly = TRUE)
vectors <- jsonlite::read_json(paths[1])
stopifnot(vectors$format == "exactshap-vectors", vectors$version == 1)
results <- list(
  format = "exactshap-results", version = 1, implementation = "shapley.R",
  results = lapply(vectors$cases, answer)
)
jsonlite::write_json(results, paths[2], auto_unbox = TRUE, pretty = TRUE)
