# Two public ports: TCP on a number of your choice, UDP on one that the hub picks.
apiVersion: v1
kind: Service
metadata:
  name: blocks
  namespace: default
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/game.tcp: "true"
    towonel.io/game.public-port: "25565"
    towonel.io/voice.udp: "true"
spec:
  selector:
    app: blocks
  ports:
    - name: game
      port: 25565
    - name: voice
      port: 24454
      protocol: UDP
