export A=2
export B=1
