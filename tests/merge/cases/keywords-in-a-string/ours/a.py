print("""
    a=2,
    b=1,
""")
