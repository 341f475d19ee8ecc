def run(job):
    print(job)
    print("done")
