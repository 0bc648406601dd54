<!-- ball-0.2.0.model is this tree as Worldcue 0.2.0 wrote it, and is never written again. -->
<model physics="blender">
    <body name="ball">
        <position y="2"/>
        <mass_data>
            <mass value="0.4"/>
        </mass_data>
        <geometry>
            <geom type="sphere" radius="0.11"/>
        </geometry>
    </body>
</model>
