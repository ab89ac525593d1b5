package dev.granary.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** Passes connections on to a server of the test's, and keeps the bytes that go either way. */
public final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger cuts = new AtomicInteger();
    private volatile int limit = Integer.MAX_VALUE;
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final List<ByteArrayOutputStream> streams = new CopyOnWriteArrayList<>();

    public Relay(String address) throws IOException {
        URI target = URI.create("tcp://" + address);
        threads.execute(() -> accept(target));
    }

    public String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    /** From now on, hangs up on whoever has sent this much on one connection. */
    public void cutAfter(int bytes) {
        limit = bytes;
    }

    public int cuts() {
        return cuts.get();
    }

    /** One character for each byte, with each direction of each connection in one piece. */
    String seen() {
        return streams.stream().map(stream -> stream.toString(ISO_8859_1)).collect(Collectors.joining());
    }

    private void accept(URI target) {
        try {
            while (true) {
                Socket caller = listener.accept();
                sockets.add(caller);
                Socket server = new Socket(target.getHost(), target.getPort());
                sockets.add(server);
                threads.execute(() -> copy(caller, server));
                threads.execute(() -> copy(server, caller));
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void copy(Socket from, Socket to) {
        ByteArrayOutputStream kept = new ByteArrayOutputStream();
        streams.add(kept);
        byte[] buffer = new byte[64 << 10];
        try (to) {
            for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
                kept.write(buffer, 0, length);
                to.getOutputStream().write(buffer, 0, length);
                if (kept.size() > limit) {
                    cuts.incrementAndGet();
                    return;
                }
            }
        } catch (IOException closed) {
            // One end hung up, and now the other knows.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
        threads.shutdown();
    }
}
