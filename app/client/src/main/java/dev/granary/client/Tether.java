package dev.granary.client;

import java.io.IOException;
import java.io.OutputStream;

/**
 * The main class of a child server. Its standard input is a pipe that only the parent holds open, so the input ends when
 * the parent does, even by {@code kill -9}, and the server then stops.
 */
public final class Tether {
    private Tether() {}

    /** Takes the name of the app's own main class. */
    public static void main(String[] arguments) throws ReflectiveOperationException {
        Thread watcher = new Thread(Tether::haltAtEndOfInput, "parent-watcher");
        watcher.setDaemon(true);
        watcher.start();
        Class.forName(arguments[0]).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
    }

    private static void haltAtEndOfInput() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException failure) {
            // A broken pipe means the same as a closed one.
        }
        // Commits survive a crash, and a slow exit would keep the port and the data folder from a restart.
        Runtime.getRuntime().halt(1);
    }
}
