"""The bundled BiLSTM: its training pairs, its recipe and its report."""
