"""What a trained model has learnt, as text and figures."""
