package dev.granary.coordinator.routine;

import dev.granary.api.TableFunction;
import dev.granary.model.catalog.DeclaredFunction;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The classes of the jars in a folder, which is looked at on each use. They see the JDK, the API and each other. */
public final class InstalledJars {
    private record Jar(Path file, long bytes, long modified) {}

    /** Keeps Granary's own libraries out of sight, so that a jar may bring other versions of them. */
    private static final ClassLoader API = new ClassLoader(ClassLoader.getPlatformClassLoader()) {
        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            return name.equals(TableFunction.class.getName()) ? TableFunction.class : super.findClass(name);
        }
    };

    private final Path folder;
    private List<Jar> loaded = List.of();
    private ClassLoader loader = API;

    public InstalledJars(Path folder) {
        this.folder = folder;
    }

    Class<? extends TableFunction> find(DeclaredFunction function) {
        try {
            return Class.forName(function.className(), false, loader()).asSubclass(TableFunction.class);
        } catch (ClassNotFoundException missing) {
            throw unusable(function, "is in no jar in the coordinator's folder of functions", missing);
        } catch (ClassCastException other) {
            throw unusable(function, "does not implement " + TableFunction.class.getName(), other);
        } catch (IOException | LinkageError failure) {
            throw unusable(function, "cannot be loaded: " + failure, failure);
        }
    }

    static GranaryException unusable(DeclaredFunction function, String reason, Throwable cause) {
        return new GranaryException(
                ErrorCode.FUNCTION_NOT_INSTALLED,
                "Class %s of function %s %s".formatted(function.className(), function.name(), reason),
                cause);
    }

    /** An earlier loader stays open for the statements that use it, until it is collected. */
    private synchronized ClassLoader loader() throws IOException {
        List<Jar> present = jars();
        if (!present.equals(loaded)) {
            URL[] urls = new URL[present.size()];
            for (int i = 0; i < urls.length; i++) {
                urls[i] = present.get(i).file().toUri().toURL();
            }
            loader = new URLClassLoader(urls, API);
            loaded = present;
        }
        return loader;
    }

    private List<Jar> jars() throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".jar"))
                    .sorted()
                    .map(file ->
                            new Jar(file, file.toFile().length(), file.toFile().lastModified()))
                    .toList();
        }
    }
}
