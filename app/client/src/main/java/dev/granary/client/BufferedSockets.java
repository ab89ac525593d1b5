package dev.granary.client;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** Gathers OkHttp's writes and reads of 8 KiB, since a system call for each is most of what a transfer costs the client. */
final class BufferedSockets extends SocketFactory {
    private static final int BUFFER_BYTES = 256 << 10;

    @Override
    public Socket createSocket() {
        return new Socket() {
            private @Nullable OutputStream buffered;
            private @Nullable InputStream readAhead;

            @Override
            public synchronized InputStream getInputStream() throws IOException {
                if (readAhead == null) {
                    readAhead = new BufferedInputStream(super.getInputStream(), BUFFER_BYTES);
                }
                return readAhead;
            }

            @Override
            public synchronized OutputStream getOutputStream() throws IOException {
                if (buffered == null) {
                    buffered = new BufferedOutputStream(super.getOutputStream(), BUFFER_BYTES);
                }
                return buffered;
            }
        };
    }

    @Override
    public Socket createSocket(String host, int port) {
        throw connectsItself();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
        throw connectsItself();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        throw connectsItself();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
        throw connectsItself();
    }

    private static UnsupportedOperationException connectsItself() {
        return new UnsupportedOperationException("OkHttp connects its sockets itself");
    }
}
