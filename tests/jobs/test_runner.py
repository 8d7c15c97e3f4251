import threading

from xai_core import XaiError
from xai_core.base.progress import Progress
from xai_core.jobs.runner import Job, Runner


def test_a_queued_job_waits_for_a_visitor_and_can_be_cancelled():
    runner, leave, worked = Runner(), threading.Event(), threading.Event()
    visitor = runner.start(Job(lambda job: leave.wait()))
    queued = runner.enqueue("a", Job(lambda job: job.report(Progress(0, 1)) or worked.set()))
    assert runner.enqueue("a", Job(lambda job: None)) is queued
    assert not worked.wait(0.3)
    queued.stop()
    leave.set()
    runner.join()
    assert (visitor.state, queued.state, worked.is_set()) == ("done", "cancelled", False)


def test_a_failure_is_kept_as_a_message_and_the_queue_goes_on():
    def refuse(job):
        raise XaiError("No rubric.")

    runner = Runner()
    works = [refuse, lambda job: 1 / 0, lambda job: 7]
    first, second, third = (runner.enqueue(n, Job(work)) for n, work in enumerate(works))
    runner.join()
    assert (str(first.error), second.state, third.result) == ("No rubric.", "failed", 7)
    assert "unexpectedly (ZeroDivisionError)" in str(second.error)
