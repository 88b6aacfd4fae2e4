"""What a fitted learner leaves behind: plain arrays that give scores, with no scikit-learn."""
