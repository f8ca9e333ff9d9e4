"""The soft bag of visual phrases of Chen, Yap and Zhang, a file for each step."""
