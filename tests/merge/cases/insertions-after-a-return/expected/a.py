def run(job):
    print(job)
<<<<<<< ours
    return job
||||||| base
=======
    print("done")
>>>>>>> theirs
