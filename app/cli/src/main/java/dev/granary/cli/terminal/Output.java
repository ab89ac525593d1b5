package dev.granary.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** Buffered UTF-8 output that, unlike {@code System.out}, stops the command when a write fails. */
public final class Output {
    /** The program that read the output has ended, as {@code head} does. */
    public static final class ReaderGone extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final OutputStream stream;
    private @Nullable Writer copy;

    public Output(OutputStream stream) {
        this.stream = stream;
    }

    public static Output standard() {
        return new Output(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16));
    }

    /** Also writes what follows to another writer, and closes the one before. Null ends the copying. */
    public void copyTo(@Nullable Writer other) {
        try (Writer previous = copy) {
            copy = other;
        } catch (IOException failure) {
            throw translate(failure);
        }
    }

    /** Writes a line to the copy alone, if there is one. */
    public void lineInCopy(String text) {
        if (copy != null) {
            try {
                copy.write(text + "\n");
            } catch (IOException failure) {
                throw translate(failure);
            }
            flush();
        }
    }

    public void print(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        print(bytes, 0, bytes.length);
    }

    /** Prints whole characters that are in UTF-8 already. */
    public void print(byte[] text, int from, int to) {
        try {
            stream.write(text, from, to - from);
            if (copy != null) {
                copy.write(new String(text, from, to - from, UTF_8));
            }
        } catch (IOException failure) {
            throw translate(failure);
        }
    }

    public void line(String text) {
        print(text);
        print("\n");
    }

    public void flush() {
        try {
            stream.flush();
            if (copy != null) {
                copy.flush();
            }
        } catch (IOException failure) {
            throw translate(failure);
        }
    }

    private static RuntimeException translate(IOException failure) {
        return "Broken pipe".equals(failure.getMessage())
                ? new ReaderGone()
                : new GranaryException(
                        ErrorCode.STORAGE_FAILURE, "Cannot write the output: " + failure.getMessage(), failure);
    }
}
