package dev.granary.bench.flight;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.granary.bench.engine.ServerLibraries;
import dev.granary.client.Folders;
import dev.granary.client.ServerProcess;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;

/** A child process that moves Arrow batches out of and into a server, or a DuckDB database of its own. */
public final class Fetcher implements AutoCloseable {
    /** Where the batches come from, or go. */
    public enum Way {
        FLIGHT,
        REST,
        DUCKDB,
        /** Writes the rows of a DuckDB query to a file, for the two ways below, which take a table's name for a query. */
        SAVE,
        FLIGHT_INGEST,
        DUCKDB_INGEST
    }

    /** The digest is of every value, whatever the rows' order, or 0 if it was not asked for. */
    public record Fetched(long nanos, long rows, long digest) {}

    private final Process process;
    private final BufferedReader replies;

    public Fetcher(Path home, Path database, ServerProcess server, int flightPort) throws IOException {
        ProcessBuilder child = new ProcessBuilder(
                        Folders.java().toString(),
                        "--add-opens=java.base/java.nio=ALL-UNNAMED",
                        "--enable-native-access=ALL-UNNAMED",
                        "-Darrow.flight.enable_zero_copy_read=false",
                        "-cp",
                        // The peer's DuckDB comes first, and so hides the server's.
                        home.resolve("bench/target/peer/duckdb_jdbc.jar")
                                + File.pathSeparator
                                + ServerLibraries.classPath(home),
                        "dev.granary.bench.flight.FetchMain",
                        database.toString(),
                        String.valueOf(flightPort),
                        server.url().toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        child.environment().put(ServerProcess.PASSWORD_VARIABLE, server.password());
        process = child.start();
        replies = process.inputReader(UTF_8);
    }

    /** The query must be on one line. Working out a digest spoils the time. */
    public Fetched fetch(Way way, boolean digest, String sql) {
        try {
            process.getOutputStream().write((way + " " + digest + " " + sql + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
            String reply = replies.readLine();
            if (reply == null) {
                throw new EOFException();
            }
            String[] parts = reply.split(" ", 3);
            return new Fetched(Long.parseLong(parts[0]), Long.parseLong(parts[1]), Long.parseLong(parts[2]));
        } catch (IOException failure) {
            throw new GranaryException(ErrorCode.UNAVAILABLE, "The process that fetches ended", failure);
        }
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
