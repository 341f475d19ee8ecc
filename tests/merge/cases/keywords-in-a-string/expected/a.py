print("""
<<<<<<< ours
    a=2,
    b=1,
||||||| base
    a=1,
    b=1,
=======
    a=1,
    b=2,
>>>>>>> theirs
""")
