"""The model protocol, the BiLSTM, T5 and the model folder."""
