import java.io.FileInputStream;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarInputStream;

/**
 * Runs the jar that the argument names, on a large stack. `java -jar` cannot, because the jar is a file in memory
 * that has no real path.
 */
public class Launch extends ClassLoader implements Runnable, Thread.UncaughtExceptionHandler {
    private static final long STACK_BYTES = 512L << 20;

    private final Map<String, byte[]> classFiles = new HashMap<>();
    private final String mainClass;

    public static void main(String[] arguments) throws IOException {
        Launch program = new Launch(arguments[0]);
        Thread thread = new Thread(null, program, "main", STACK_BYTES);
        thread.setContextClassLoader(program);
        Thread.setDefaultUncaughtExceptionHandler(program);
        thread.start();
    }

    private Launch(String path) throws IOException {
        // With this parent the program does not see the launcher, and may have a class of the same name.
        super(ClassLoader.getPlatformClassLoader());
        try (JarInputStream jar = new JarInputStream(new FileInputStream(path), false)) {
            mainClass = jar.getManifest().getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
            for (JarEntry entry = jar.getNextJarEntry(); entry != null; entry = jar.getNextJarEntry()) {
                classFiles.put(entry.getName(), jar.readAllBytes());
            }
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = classFiles.get(name.replace('.', '/').concat(".class"));
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }

    @Override
    public void run() {
        try {
            Method main = loadClass(mainClass).getDeclaredMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) new String[0]);
        } catch (InvocationTargetException thrown) {
            fail(thrown.getCause());
        } catch (Throwable thrown) {
            fail(thrown);
        }
    }

    /** As usual an exception ends only its own thread, except that a lack of memory must not pass for a wrong answer. */
    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        if (thrown instanceof OutOfMemoryError) {
            fail(thrown);
        }
        thrown.printStackTrace();
    }

    private static void fail(Throwable thrown) {
        thrown.printStackTrace();
        System.exit(1);
    }
}
