"""The model protocol, the BiLSTM and the model folder."""
