"""The code behind `import wdw`. The commands and the gallery are built on it."""
