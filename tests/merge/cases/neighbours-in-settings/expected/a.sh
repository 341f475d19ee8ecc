export A=2
export B=3
