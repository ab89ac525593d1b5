package dev.granary.coordinator.load.stage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;

/** A temporary file that is encrypted on disk. */
final class EncryptedChannel implements SeekableByteChannel {
    private static final int TRANSFER_BYTES = 64 << 10;

    private final FileChannel file;
    private final TempCipher cipher;
    private final byte[] buffer = new byte[TRANSFER_BYTES];

    EncryptedChannel(FileChannel file, TempCipher cipher) {
        this.file = file;
        this.cipher = cipher;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        long position = file.position();
        int count = file.read(ByteBuffer.wrap(buffer, 0, Math.min(buffer.length, target.remaining())));
        if (count > 0) {
            cipher.apply(buffer, 0, count, position);
            target.put(buffer, 0, count);
        }
        return count;
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        int total = source.remaining();
        while (source.hasRemaining()) {
            int count = Math.min(buffer.length, source.remaining());
            source.get(buffer, 0, count);
            cipher.apply(buffer, 0, count, file.position());
            for (ByteBuffer encrypted = ByteBuffer.wrap(buffer, 0, count); encrypted.hasRemaining(); ) {
                file.write(encrypted);
            }
        }
        return total;
    }

    @Override
    public long position() throws IOException {
        return file.position();
    }

    @Override
    public SeekableByteChannel position(long position) throws IOException {
        file.position(position);
        return this;
    }

    @Override
    public long size() throws IOException {
        return file.size();
    }

    @Override
    public SeekableByteChannel truncate(long size) {
        throw new UnsupportedOperationException("What followed would be encrypted as the bytes before it were");
    }

    @Override
    public boolean isOpen() {
        return file.isOpen();
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
