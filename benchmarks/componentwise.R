# The peer's side of componentwise.py: prints the CPU and wall seconds of one glmboost fit.
suppressPackageStartupMessages(library(mboost))

arguments <- commandArgs(trailingOnly = TRUE)
loss <- arguments[2]
rows <- as.integer(arguments[3])
iterations <- as.integer(arguments[4])
numbers <- as.integer(arguments[5])

input <- file(arguments[1], "rb")
columns <- file.size(arguments[1]) / 8 / rows
data <- as.data.frame(lapply(seq_len(columns), function(j) readBin(input, "double", rows)),
                      col.names = c("squared", "binomial", paste0("x", seq_len(columns - 2))))
close(input)
y <- if (loss == "squared") data$squared else factor(data$binomial)
data <- data[-(1:2)]
data[-seq_len(numbers)] <- lapply(data[-seq_len(numbers)], factor)
data$y <- y

family <- if (loss == "squared") Gaussian() else Binomial()
control <- boost_control(mstop = iterations, nu = 0.1)
time <- system.time(model <- glmboost(y ~ ., data = data, family = family, control = control))
risks <- risk(model)
cat(time[["user.self"]] + time[["sys.self"]], time[["elapsed"]], tail(risks, 1) / risks[1], "\n")
