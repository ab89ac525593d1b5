package dev.granary.client;

import com.fasterxml.jackson.core.JsonParser;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;

/** Stands between a response and its JSON parser, so that the rows of a result can be taken out of it unparsed. */
final class RawRows extends InputStream {
    private static final int FIRST_BYTES = 16 << 10;

    /** Gets the range of one row, brackets included. */
    interface Receiver {
        void receive(byte[] json, int from, int to) throws IOException;
    }

    private final InputStream body;
    private byte[] buffer = new byte[FIRST_BYTES];
    private int position;
    private int limit;

    RawRows(InputStream body) {
        this.body = body;
    }

    /** The parser must have just opened an array of rows, and will find it empty. */
    void divert(JsonParser parser, Receiver receiver) throws IOException {
        // What the parser has not used is the end of its last read, which is still in the buffer.
        position -= parser.releaseBuffered(OutputStream.nullOutputStream());
        while (true) {
            if (position == limit) {
                requireMore();
            }
            byte next = buffer[position];
            if (next == '[') {
                int length = lengthOfRow();
                receiver.receive(buffer, position, position + length);
                position += length;
            } else if (next == ',' || Character.isWhitespace(next)) {
                position++;
            } else {
                return;
            }
        }
    }

    private int lengthOfRow() throws IOException {
        boolean inText = false;
        for (int length = 0; ; requireMore()) {
            byte[] bytes = buffer;
            int at = position + length;
            for (int end = limit; at < end; at++) {
                byte next = bytes[at];
                if (next == '"') {
                    inText = !inText;
                } else if (next == '\\') {
                    at++;
                } else if (next == ']' && !inText) {
                    return at + 1 - position;
                }
            }
            length = at - position;
        }
    }

    private void requireMore() throws IOException {
        if (!fill()) {
            throw new EOFException("The response ends among its rows");
        }
    }

    /** Keeps the bytes from {@link #position} on. */
    private boolean fill() throws IOException {
        if (position > 0) {
            System.arraycopy(buffer, position, buffer, 0, limit - position);
            limit -= position;
            position = 0;
        } else if (limit == buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.multiplyExact(limit, 2));
        }
        int count = body.read(buffer, limit, buffer.length - limit);
        limit += Math.max(count, 0);
        return count > 0;
    }

    @Override
    public int read() throws IOException {
        return position < limit || fill() ? buffer[position++] & 0xff : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (position == limit && !fill()) {
            return -1;
        }
        int count = Math.min(length, limit - position);
        System.arraycopy(buffer, position, target, offset, count);
        position += count;
        return count;
    }

    @Override
    public void close() throws IOException {
        body.close();
    }
}
