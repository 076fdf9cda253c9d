"""A cable between two TUN devices that loses and delays IP packets, as netem would. Not every kernel has netem.

Usage: wire.py NEAR FAR. Each line on stdin is "LOSS DELAY": a share, and the seconds that a packet takes, give or take half.
"""
import fcntl, heapq, os, random, select, struct, sys, time

TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x400454CA, 0x1, 0x1000


def device(name):
    descriptor = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(descriptor, TUNSETIFF, struct.pack("16sH22x", name.encode(), IFF_TUN | IFF_NO_PI))
    return descriptor


near, far = map(device, sys.argv[1:])
print(flush=True)
loss, delay, under_way = 0.0, 0.0, []
while True:
    wait = max(0, under_way[0][0] - time.monotonic()) if under_way else None
    for source in select.select([0, near, far], [], [], wait)[0]:
        data = os.read(source, 65536)
        if source == 0:
            if not data:
                sys.exit()
            loss, delay = map(float, data.split()[-2:])
        elif random.random() >= loss:
            due = time.monotonic() + delay * random.uniform(0.5, 1.5)
            heapq.heappush(under_way, (due, far if source == near else near, data))
    while under_way and under_way[0][0] <= time.monotonic():
        _, target, packet = heapq.heappop(under_way)
        try:
            os.write(target, packet)
        except OSError:
            pass  # That end is not up yet.
