package dev.granary.bench.engine;

import dev.granary.client.Folders;
import dev.granary.client.Result;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** DuckDB with its default settings, in a JVM of its own, since it is not the release that Granary embeds. */
public final class DuckDbProcess implements Engine, AutoCloseable {
    private final Process process;
    private final ObjectOutputStream requests;
    private final ObjectInputStream replies;

    /** {@code home} is the root of a built repository. */
    public DuckDbProcess(Path home, Path database) throws IOException {
        Path driver = home.resolve("bench/target/peer/duckdb_jdbc.jar");
        if (!Files.exists(driver)) {
            throw new GranaryException(ErrorCode.UNAVAILABLE, driver + " is missing; build it with mvn package");
        }
        process = new ProcessBuilder(
                        Folders.java().toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        Stream.of(driver, Folders.classPathOf(DuckDbMain.class), Folders.classPathOf(Result.class))
                                .map(Path::toString)
                                .collect(Collectors.joining(File.pathSeparator)),
                        DuckDbMain.class.getName(),
                        database.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        requests = new ObjectOutputStream(process.getOutputStream());
        requests.flush();
        replies = new ObjectInputStream(process.getInputStream());
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    /** A path as a string literal. */
    public static String literal(Path path) {
        return "'" + path.toString().replace("'", "''") + "'";
    }

    @Override
    public Timed run(String sql) {
        try {
            requests.writeObject(sql);
            requests.flush();
            Object reply = replies.readObject();
            if (reply instanceof Timed timed) {
                return timed;
            }
            throw new GranaryException(ErrorCode.INVALID_REQUEST, "DuckDB failed: " + reply);
        } catch (IOException | ClassNotFoundException failure) {
            throw new GranaryException(ErrorCode.UNAVAILABLE, "The DuckDB process ended", failure);
        }
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join();
        process.destroyForcibly();
    }
}
