def run(job):
    print(job)
    return job
