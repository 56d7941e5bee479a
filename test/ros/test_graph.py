"""The thread that serves the fast topics."""

from std_msgs.msg import Empty

from auto_calibrate.ros.graph import open_graph
from support.ros import ros_node
from support.waiting import wait_until


def test_a_topic_that_is_never_empty_does_not_starve_another():
    with ros_node() as node, open_graph(node, 30.0) as graph:
        publishers = {name: node.create_publisher(Empty, name, 1) for name in ("busy", "other")}
        heard = []

        def refill(_):
            heard.append("busy")
            for publisher in publishers.values():
                publisher.publish(Empty())

        graph.streams.create_subscription(Empty, "busy", refill, 1)
        graph.streams.create_subscription(Empty, "other", lambda _: heard.append("other"), 1)
        wait_until(lambda: all(p.get_subscription_count() for p in publishers.values()))
        publishers["busy"].publish(Empty())
        wait_until(lambda: len(heard) > 60)
    assert heard[:60].count("other") > 20
